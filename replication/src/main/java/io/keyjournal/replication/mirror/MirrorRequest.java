package io.keyjournal.replication.mirror;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.wire.ConnectionSettings;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What to mirror.
 *
 * @param standbys each source with its standby
 * @param aliases other spellings that events use, each with the server that it stands for
 * @param rate the most items a second that are read, over all sources; 0 for no limit
 */
public record MirrorRequest(
    Map<Server, Server> standbys,
    Map<Server, Server> aliases,
    KeyFilter filter,
    Mode mode,
    long rate,
    ConnectionSettings connection) {

  /** How far a mirror goes. */
  public enum Mode {
    /** Copies, then follows the journal until it is cancelled or must stop. */
    FOLLOW,
    /** Copies over what the standby holds. With a journal, it also catches up once. */
    ONCE,
    /** Copies only the keys that the standby lacks, so apps may already be writing to it. */
    FILL
  }

  public MirrorRequest {
    standbys = Collections.unmodifiableMap(new LinkedHashMap<>(standbys));
    aliases = Map.copyOf(aliases);
    if (standbys.isEmpty()) {
      throw new BadInputException("there is nothing to mirror: give --map SOURCE=STANDBY");
    }
    ServerDirectory sources = new ServerDirectory(List.copyOf(standbys.keySet()));
    for (Server standby : standbys.values()) {
      if (sources.find(standby.name()).isPresent()) {
        throw new BadInputException(standby + " cannot be both a source and a standby");
      }
    }
    if (mode != Mode.FILL && Set.copyOf(standbys.values()).size() < standbys.size()) {
      throw new BadInputException(
          "each source needs a standby of its own; only --keep-existing can merge servers");
    }
  }
}
