package io.keyjournal.sink.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.thread.BackgroundTask;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A note in a store that says "this process is at work here", renewed while that is true. On the
 * holder's own machine its death shows at once; from any other, once the note has grown old.
 */
public final class RunClaim implements Closeable {
  /** Writes the note again. */
  @FunctionalInterface
  public interface Renewal {
    void write(String text) throws IOException;
  }

  public static final Duration LIFETIME = Duration.ofMinutes(15);
  private static final long RENEW_SECONDS = 30;
  private static final Pattern FORM = Pattern.compile("claim-1 (\\S+) (\\d{1,10}) \\S+");
  private static final String MACHINE = machine();
  private static final Set<String> HELD = ConcurrentHashMap.newKeySet();

  private final String text =
      "claim-1 " + MACHINE + " " + ProcessHandle.current().pid() + " " + UUID.randomUUID();
  private final Renewal renewal;
  private final Clock clock;
  private final BackgroundTask renewals;
  private volatile long renewedAt;
  private boolean closed;

  /** The caller writes the first note, with {@link #text}. */
  public RunClaim(Renewal renewal, Clock clock) {
    this.renewal = renewal;
    this.clock = clock;
    renewedAt = clock.millis();
    HELD.add(text);
    renewals =
        BackgroundTask.start(
            "claim",
            Duration.ZERO,
            () -> {
              TimeUnit.SECONDS.sleep(RENEW_SECONDS);
              renew();
            });
  }

  /** Names the processes that can see each other: same boot, same PID namespace, same user. */
  private static String machine() {
    try {
      String identity =
          Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
              + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
              + System.getProperty("user.name");
      return UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString();
    } catch (IOException notLinux) {
      return UUID.randomUUID().toString();
    }
  }

  /** Whether the holder of a note of this age is gone. In doubt, it is not. */
  public static boolean isAbandoned(String text, Duration age) {
    Matcher claim = FORM.matcher(text);
    if (claim.matches() && claim.group(1).equals(MACHINE)) {
      long pid = Long.parseLong(claim.group(2));
      if (pid == ProcessHandle.current().pid()) {
        return !HELD.contains(text);
      }
      if (ProcessHandle.of(pid).isEmpty()) {
        return true;
      }
    }
    return age.compareTo(LIFETIME) > 0;
  }

  public String text() {
    return text;
  }

  /** Whether it went unrenewed for so long that others may have taken its work for remains. */
  public boolean hasLapsed() {
    return clock.millis() - renewedAt > LIFETIME.toMillis() / 2;
  }

  private synchronized void renew() {
    long startedAt = clock.millis();
    try {
      if (!closed && !hasLapsed()) {
        renewal.write(text);
        renewedAt = startedAt;
      }
    } catch (IOException | RuntimeException outage) {
      // The work itself reports an outage, and the next renewal may get through.
    }
  }

  /** Waits for a renewal in flight, which could otherwise write the note after its removal. */
  @Override
  public synchronized void close() {
    closed = true;
    renewals.stop();
    HELD.remove(text);
  }
}
