package io.keyjournal.config;

import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.ServerList;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.wire.ConnectionSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * All settings, checked. Printing it shows no secret.
 *
 * @param servers empty if none is given; see {@link #requireServers}
 * @param aliases other spellings of the servers, as apps use them
 * @param journaledWriters whether every app that writes to the pool journals
 * @param data where a service keeps its files
 */
public record Config(
    Pool pool,
    List<Server> servers,
    Map<Server, Server> aliases,
    boolean journaledWriters,
    Path data,
    StoreSettings store,
    ConnectionSettings memcached,
    KafkaSettings kafka,
    HttpSettings http,
    Tokens tokens,
    IndexSettings index,
    GuardSettings guard,
    ScheduleSettings schedules,
    Duration keepJobsFor) {

  /**
   * Reads the file, then the environment's {@code KEYJOURNAL_*} variables, then the flags.
   *
   * @param file if empty, the one that {@code KEYJOURNAL_CONFIG} names, if any
   * @throws BadInputException naming the first setting that is unknown or wrong
   */
  public static Config load(
      Optional<Path> file, Map<String, String> environment, List<Flag> flags) {
    List<Layer> layers = new ArrayList<>();
    String named = environment.getOrDefault(Variables.CONFIG, "");
    if (file.isPresent() || !named.isEmpty()) {
      layers.add(YamlFile.read(file.orElse(Path.of(named))));
    }
    layers.add(Variables.read(environment));
    layers.add(Layer.ofFlags(flags));
    return read(new Values(layers));
  }

  private static Config read(Values values) {
    Pool pool = values.parsed(Setting.POOL, Pool::new).orElseThrow();
    List<Server> servers = values.parsed(Setting.SERVERS, ServerList::parse).orElse(List.of());
    return new Config(
        pool,
        servers,
        values.serverMap(Setting.ALIASES),
        journaledWriters(values),
        values.path(Setting.DATA).orElseThrow(),
        StoreSettings.read(values),
        MemcachedSettings.read(values),
        KafkaSettings.read(values),
        HttpSettings.read(values),
        Tokens.read(values),
        IndexSettings.read(values),
        GuardSettings.read(values),
        ScheduleSettings.read(values),
        values.duration(Setting.JOBS_KEEP_FOR, Duration.ofSeconds(1), Duration.ofDays(365)));
  }

  private static boolean journaledWriters(Values values) {
    return switch (values.text(Setting.WRITERS).toLowerCase(Locale.ROOT)) {
      case "journaled" -> true;
      case "mixed" -> false;
      default -> throw values.expected(Setting.WRITERS, "mixed or journaled");
    };
  }

  public List<Server> requireServers() {
    if (servers.isEmpty()) {
      throw new BadInputException("no memcached server is named: give --servers, or set servers");
    }
    return servers;
  }

  /** The servers with their aliases. */
  public ServerDirectory directory() {
    return new ServerDirectory(requireServers(), aliases);
  }

  /** The pool's journal, if brokers are named. */
  public Optional<JournalConfig> journal() {
    return kafka.brokers().isEmpty()
        ? Optional.empty()
        : Optional.of(kafka.journal(kafka.brokers().get(), pool));
  }
}
