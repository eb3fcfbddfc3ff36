"""Adding an entry to the trail together with the index page that lists it."""

from survreport.history.events import events
from survreport.history.folder import INDEX, Writer
from survreport.history.formats import Entry, Manifest


def commit_with_index(writer: Writer, draft: Entry, files: dict[str, str], manifest: Manifest | None = None) -> Entry:
    from survreport.render.history_pages import index_page  # a skipped run seldom needs Jinja

    manifests = writer.manifests | ({manifest.run: manifest} if manifest else {})
    page = index_page(events(writer, [*writer.chain.entries, draft], manifests))
    return writer.commit(draft, files | writer.write(INDEX, page.encode()))
