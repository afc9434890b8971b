from django.urls import path

from diligence.admin_site.site import site

pages = [
    path("admin/", site.urls),
]
