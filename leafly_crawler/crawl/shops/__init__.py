"""Online shops, each a site of its own: a platform's list of products where there is one, or else its pages."""
