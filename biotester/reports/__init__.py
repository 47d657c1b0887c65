"""From a score to a finding: intervals, comparisons, saved runs, errors, tables and pages, for any tester."""
