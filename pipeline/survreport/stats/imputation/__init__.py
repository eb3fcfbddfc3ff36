"""Multiple imputation: drawing missing values, and pooling the analyses of the completed data sets."""
