"""Tables, trees, rules and bins, with no Django and no Celery."""
