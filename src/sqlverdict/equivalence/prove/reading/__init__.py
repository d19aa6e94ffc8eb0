"""From the text of a query to its terms and relations. Whatever is not understood is refused."""
