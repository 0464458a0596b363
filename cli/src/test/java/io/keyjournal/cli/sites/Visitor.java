package io.keyjournal.cli.sites;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.cli.sites.WebSite.Reply;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * One user, who checks each page against what the site has told them before. They keep their cookie
 * after a logout, as a thief would. Each try returns false if the site showed an error.
 */
final class Visitor {
  static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String STRANGER = "-";

  private enum State {
    NEW,
    IN,
    /** A logout has failed, and may have taken effect. */
    LEAVING,
    OUT
  }

  private final WebSite site;
  private final String name;
  private State state = State.NEW;
  private String cookie = "";
  private int visits;

  Visitor(WebSite site, String name) {
    this.site = site;
    this.name = name;
  }

  /** Repeats a try until the site shows no error. */
  Visitor insistOn(Predicate<Visitor> attempt) {
    if (!attempt.test(this)) {
      await(toString()).atMost(PATIENCE).pollInSameThread().until(() -> attempt.test(this));
    }
    return this;
  }

  boolean tryLogIn() {
    Reply reply = site.get("login?name=" + name, "");
    if (reply.ok()) {
      assertThat(reply.body()).as("%s", this).isEqualTo(name + " 0");
      cookie = reply.cookie();
      state = State.IN;
    }
    return reply.ok();
  }

  boolean tryVisit() {
    return open("visit", 1);
  }

  boolean tryLook() {
    return open("look", 0);
  }

  boolean tryLogOut() {
    boolean done = open("logout", 0);
    state = done || state == State.OUT ? State.OUT : State.LEAVING;
    return done;
  }

  /** For a logout that the site has confirmed, but may never have sent. */
  void doubtLogout() {
    state = State.LEAVING;
  }

  boolean isLoggedIn() {
    return state == State.IN;
  }

  boolean isLeaving() {
    return state == State.LEAVING;
  }

  private boolean open(String page, int adds) {
    Reply reply = site.get(page, cookie);
    if (state == State.IN && !page.equals("logout") && !site.hidesOutages()) {
      assertThat(reply.cookie()).as("the cookie of %s", this).isIn("", cookie);
    }
    if (!reply.ok()) {
      return false;
    }
    if (reply.body().equals(STRANGER)) {
      assertThat(state != State.IN || site.hidesOutages()).as("%s was logged out", this).isTrue();
      return state != State.IN;
    }
    assertThat(state).as("the logout of %s was undone", this).isNotEqualTo(State.OUT);
    assertThat(reply.body()).as("%s", this).startsWith(name + " ");
    int shown = Integer.parseInt(reply.body().substring(name.length() + 1));
    assertThat(shown).as("the visits of %s", this).isGreaterThanOrEqualTo(visits + adds);
    visits = shown;
    return true;
  }

  @Override
  public String toString() {
    return name + " at " + site;
  }
}
