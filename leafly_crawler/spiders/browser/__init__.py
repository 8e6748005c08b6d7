"""`--browser`: strains that a product page loads only when its scripts run."""
