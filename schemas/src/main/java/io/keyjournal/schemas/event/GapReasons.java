package io.keyjournal.schemas.event;

/** The reasons of a {@link Marker.Gap} that readers act on. They are part of the format. */
public final class GapReasons {
  /** The app guards keys, and lost no marker and no event of a guarded key. The vault goes on. */
  public static final String UNGUARDED_ONLY = "events of unguarded keys were dropped";

  private GapReasons() {}
}
