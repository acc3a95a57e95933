from django.urls import include, path

urlpatterns = [path("", include("trees.urls")), path("", include("trees.api.urls"))]
