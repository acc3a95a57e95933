def pages_under_tabs(response):
    """The address of every page that a page's tabs lead to."""
    return [page.url for tab in response.context["tabs"] for page in tab.pages]
