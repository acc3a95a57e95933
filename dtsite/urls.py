from django.urls import include, path

urlpatterns = [path("", include("trees.urls")), path("", include("trees.api.urls"))]
handler500 = "trees.views.mistakes.server_error"
