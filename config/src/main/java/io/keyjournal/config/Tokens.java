package io.keyjournal.config;

import io.keyjournal.core.operation.BadInputException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The bearer tokens of each role. With none at all, a service is open, and only on loopback. */
public record Tokens(List<Token> admin, List<Token> app, List<Token> read) {
  private static final int MIN_LENGTH = 16;

  /**
   * One token.
   *
   * @param holder who has it, for the log; empty if unnamed
   */
  public record Token(String holder, Secret secret) {}

  static Tokens read(SettingParser values) {
    Set<Secret> seen = new HashSet<>();
    return new Tokens(
        role(values, Setting.TOKENS_ADMIN, seen),
        role(values, Setting.TOKENS_APP, seen),
        role(values, Setting.TOKENS_READ, seen));
  }

  /** Nodes call each other as admins. What serves only its metrics can do with a read token. */
  public void checkForNode() {
    if (admin.isEmpty() && !isEmpty()) {
      throw new BadInputException("tokens.admin is needed once there is any token");
    }
  }

  private static List<Token> role(SettingParser values, Setting setting, Set<Secret> seen) {
    List<Token> tokens = new ArrayList<>();
    for (String entry : values.list(setting)) {
      if (!entry.matches("([\\w.@-]{1,64}:)?[\\w.~+/=-]{" + MIN_LENGTH + ",512}")) {
        throw values.wrong(
            setting,
            "write TOKEN or HOLDER:TOKEN, where a token has 16 to 512 letters, digits or -._~+/=;"
                + " 'openssl rand -hex 24' makes one");
      }
      int colon = entry.indexOf(':');
      Secret secret = new Secret(entry.substring(colon + 1));
      if (!seen.add(secret)) {
        throw values.wrong(setting, "a token is given twice, and can have only one role");
      }
      tokens.add(new Token(entry.substring(0, Math.max(0, colon)), secret));
    }
    // A secret that failed to arrive must not leave the service open.
    if (tokens.isEmpty() && setting == Setting.TOKENS_ADMIN && values.isGiven(setting)) {
      throw values.wrong(setting, "it is empty");
    }
    return tokens;
  }

  public boolean isEmpty() {
    return admin.isEmpty() && app.isEmpty() && read.isEmpty();
  }
}
