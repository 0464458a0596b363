"""The pages that WebSite describes. Takes a port, and a folder with settings.py."""

import os
import sys
from wsgiref.simple_server import make_server

from django.conf import settings
from django.core.cache import cache
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path

sys.path.insert(0, sys.argv[2])
import settings as chosen

settings.configure(
    SECRET_KEY="test",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    MIDDLEWARE=["django.contrib.sessions.middleware.SessionMiddleware"],
    **{name: value for name, value in vars(chosen).items() if name.isupper()},
)


def use_cache(request):
    kept, gone = (request.GET["name"] + end for end in (":kept", ":gone"))
    large = os.urandom(100_000)
    cache.set_many({kept: [large], gone: 1})
    right = (
        not cache.add(kept, "other")
        and cache.incr(gone, 2) == 3
        and cache.delete(gone)
        and cache.get_many([kept, gone]) == {kept: [large]}
    )
    return HttpResponse("right" if right else "wrong")


def use_session(request, page):
    session = request.session
    if page == "login":
        session.update({"user": request.GET["name"], "visits": 0})
    elif page == "visit" and "user" in session:
        session["visits"] += 1
    reply = f"{session['user']} {session['visits']}" if "user" in session else "-"
    if page == "logout":
        session.flush()
    return HttpResponse(reply)


urlpatterns = [path("cache", use_cache), path("<page>", use_session)]
make_server("127.0.0.1", int(sys.argv[1]), get_wsgi_application()).serve_forever()
