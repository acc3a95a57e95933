from trees.views import (
    accounts,
    explorer,
    exports,
    fitting,
    history,
    home,
    jobs,
    quality,
    rule_tables,
    tables,
)

urlpatterns = [
    *accounts.urlpatterns,
    *explorer.urlpatterns,
    *exports.urlpatterns,
    *fitting.urlpatterns,
    *history.urlpatterns,
    *home.urlpatterns,
    *jobs.urlpatterns,
    *quality.urlpatterns,
    *rule_tables.urlpatterns,
    *tables.urlpatterns,
]
