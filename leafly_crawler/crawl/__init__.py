"""What every crawl shares: the ledger, paging, resuming and the verdict. A plan says how one kind of site is read."""
