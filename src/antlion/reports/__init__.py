"""Results as one offline HTML page, and its figures as PDF."""
