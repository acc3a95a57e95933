from trees.views import accounts, explorer, exports, fitting, history, home, jobs, quality, tables

urlpatterns = [
    *accounts.urlpatterns,
    *explorer.urlpatterns,
    *exports.urlpatterns,
    *fitting.urlpatterns,
    *history.urlpatterns,
    *home.urlpatterns,
    *jobs.urlpatterns,
    *quality.urlpatterns,
    *tables.urlpatterns,
]
