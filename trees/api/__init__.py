"""The JSON API. It goes through the same services and access rules as the pages."""
