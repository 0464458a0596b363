package io.keyjournal.server.routes;

import io.keyjournal.api.Filtered;
import io.keyjournal.api.KeyEntry;
import io.keyjournal.api.Paged.KeyPage;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.core.Glob;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.http.WebServer;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.journal.Journal;
import io.keyjournal.server.cluster.PeerClient;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a sink reads the index's live keys, whether the index is in its process or not. */
public final class KeyListing {
  /** One page's worth of asking. */
  public record Request(
      List<Glob> match, List<Glob> exclude, @Nullable String server, @Nullable String cursor)
      implements Filtered {}

  private final Function<Request, KeyPage> pages;

  private KeyListing(Function<Request, KeyPage> pages) {
    this.pages = pages;
  }

  /** Lists from this process's index, and lets other nodes do so too. */
  public static KeyListing local(KeyIndex index, Journal journal, WebServer web) {
    KeyListing listing = new KeyListing(request -> page(index, journal, request));
    web.json(Route.LISTING, call -> listing.pages.apply(call.body(Request.class)));
    return listing;
  }

  public static KeyListing remote(PeerClient client) {
    return new KeyListing(
        request ->
            client.askAny(new ApiRequest(Route.LISTING).withJson(request)).read(KeyPage.class));
  }

  private static KeyPage page(KeyIndex index, Journal journal, Request request) {
    if (request.cursor() == null) {
      index.awaitCaughtUp(journal.end(), Progress.NONE);
    }
    EntrySelection selection = EntrySelection.of(request.filter()).withServer(request.server());
    return IndexViews.page(index.page(selection, request.cursor(), KeyIndex.MAX_LIMIT));
  }

  /** Delivers every live match that the journal knew of when the call began, or throws. */
  public void forEach(KeyFilter filter, Optional<Server> server, Consumer<KeyEntry> action) {
    String cursor = null;
    do {
      KeyPage page =
          pages.apply(
              new Request(
                  filter.match(), filter.exclude(), server.map(Server::name).orElse(null), cursor));
      page.keys().forEach(action);
      cursor = page.next();
    } while (cursor != null);
  }
}
