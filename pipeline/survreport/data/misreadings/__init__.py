"""Files that could be read without a fault, and would then give a wrong answer. Each guard names its remedy."""
