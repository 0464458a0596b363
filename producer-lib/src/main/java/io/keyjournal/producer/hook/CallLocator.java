package io.keyjournal.producer.hook;

import com.google.code.yanf4j.core.Session;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import net.rubyeye.xmemcached.impl.ClosedMemcachedTCPSession;
import org.jspecify.annotations.Nullable;

/** The app's own locator for every key, and a connection to nowhere for a {@link Call}. */
record CallLocator(MemcachedSessionLocator locator, Consumer<Collection<Session>> beforeUsing)
    implements MemcachedSessionLocator {
  private static final Session NOWHERE =
      new ClosedMemcachedTCPSession(null) {
        private final AtomicInteger noTimeouts = new AtomicInteger();

        @Override
        public boolean isClosed() {
          return false;
        }

        @Override
        public Object getAttribute(String name) {
          return noTimeouts;
        }
      };

  @Override
  public Session getSessionByKey(@Nullable String key) {
    return key == null ? NOWHERE : locator.getSessionByKey(key);
  }

  @Override
  public void updateSessions(Collection<Session> sessions) {
    beforeUsing.accept(sessions);
    locator.updateSessions(sessions);
  }

  @Override
  public void setFailureMode(boolean failureMode) {
    locator.setFailureMode(failureMode);
  }
}
