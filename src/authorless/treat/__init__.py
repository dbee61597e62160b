"""Treatments: functions from a corpus to a corpus with tokens dropped or words renamed."""
