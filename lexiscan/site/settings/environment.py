import environ

from lexiscan.site.home import open_home

env = environ.FileAwareEnv()
HOME = open_home()
