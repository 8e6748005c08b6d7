"""`leafly doctor`: a dozen requests that test what the crawler assumes about the site."""
