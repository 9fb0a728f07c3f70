package io.pgreflex.host.definition;

import static io.pgreflex.fault.Redactor.HIDDEN;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hides the secrets in a webhook's URL and body. A receiver may call its secret anything, so each
 * value of a query is hidden unless it is known to be none.
 */
final class UrlSecrets {
  private static final Pattern WEB = Pattern.compile("(?is)(\\$\\{\\w+:-)?\\s*https?://.*");
  private static final Pattern USER = Pattern.compile("(?<=://)([^/?#]+)(?=@)");
  // An argument after ?, &, ; or #, with its name if it has one. A # after {{ starts a section.
  private static final Pattern ARGUMENT =
      Pattern.compile("(?:[?&;]|(?<!\\{)#)(?:[^?&;#=]*=)?([^&]*)");
  private static final Pattern PLAIN_ARGUMENT =
      Pattern.compile(
          "(?i)[?&]((format|version|api-version|type|mode|lang|page|limit)=[\\w.-]*|[\\w.-]+=(true|false))");
  // Chat services put the secret in a long segment of the path, which has a digit or both cases.
  private static final Pattern LONG_SEGMENT =
      Pattern.compile(
          "(?:^|(?<!/)/)((?=[\\w:.~=%+-]*(?:\\d|[a-z][A-Z]))[\\w:.~=%+-]{20,})(?=[/?#;}]|$)");
  private static final Pattern IN_BODY =
      Pattern.compile(
          "(?i)(?:pass(?:word|wd|phrase)?|pwd|token|secret|key|auth\\w*|credentials?)(?:\"\\s*:\\s*\"|=|>)([^\"&<\\n]+)");
  private static final Pattern NOT_A_VALUE = Pattern.compile("(\\$\\{\\w+}|\\{\\{[^{}]*}}|\\s)*+");

  private UrlSecrets() {}

  static boolean isWebUrl(String text) {
    return WEB.matcher(text).matches();
  }

  /** The URL may be relative, and a template. */
  static String hideInUrl(String url) {
    return hide(LONG_SEGMENT, hide(ARGUMENT, hide(USER, url)));
  }

  static String hideInBody(String body) {
    return hide(IN_BODY, body);
  }

  /** Each pattern ends with the group that holds the value. */
  private static String hide(Pattern pattern, String text) {
    return pattern.matcher(text).replaceAll(found -> Matcher.quoteReplacement(shown(found)));
  }

  private static String shown(MatchResult found) {
    String whole = found.group();
    return NOT_A_VALUE.matcher(found.group(1)).matches() || PLAIN_ARGUMENT.matcher(whole).matches()
        ? whole
        : whole.substring(0, found.start(1) - found.start()) + HIDDEN;
  }
}
