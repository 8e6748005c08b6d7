"""The summary tables: one module for each statistic, and the plan by which a job makes them."""
