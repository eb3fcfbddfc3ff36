"""The study file: what the user asks for."""

from survreport.study.models import Study

__all__ = ["Study"]
