"""The tree explorer: the canvas, the panels beside it, edits, and comparisons."""

from trees.views.explorer import canvas, contrast, edits, panels

urlpatterns = [*canvas.urlpatterns, *panels.urlpatterns, *edits.urlpatterns, *contrast.urlpatterns]
