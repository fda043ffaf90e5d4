"""An analysis as one HTML page that needs no network and prints well."""
