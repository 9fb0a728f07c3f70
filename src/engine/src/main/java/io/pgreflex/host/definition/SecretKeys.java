package io.pgreflex.host.definition;

import static io.pgreflex.fault.Redactor.HIDDEN;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.Kinds;
import io.pgreflex.host.config.KnownKind;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.yaml.SettingsKey;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hides the secrets among a definition's keys. The name of a variable is no secret.
 *
 * <p>A kind marks its secrets with {@link io.pgreflex.api.Secret}. The patterns here add whatever
 * looks like one by its key or its text. They need no record, so they also cover a part of a URL, a
 * misspelt key, and a stored definition whose kind is no longer on the class path.
 */
public final class SecretKeys {
  private static final String VARIABLE = "\\$\\{\\w+}";
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*(password|passphrase|token|secret|(secret|api|access|private)_?Key|credentials|jaas\\.config|\\.key)");
  private static final Pattern PLAIN_HEADER = Pattern.compile("(?i)content-type|accept|user-agent");
  private static final Pattern ONLY_A_REFERENCE =
      Pattern.compile(
          "(Bearer |Basic )?(" + VARIABLE + "|\\{\\{[\\w. ]+}}|\\$\\{(body|headers)[\\w.]*})");
  private static final Set<String> ADDRESS_KEYS =
      Set.of("dsn", "url", "uri", "to", "trigger", "state");
  // For Valkey, a lone word before the @ is the password.
  private static final Pattern USER_INFO =
      Pattern.compile(
          "(?is)(postgres(?:ql)?://[^:/?]*:|://[^:/@]*:|(?:redis|valkey)s?://(?=[^:/@]*@))(?!"
              + VARIABLE
              + "@).+(?=@)");
  private static final Pattern PARAMETER =
      Pattern.compile(
          "(?i)([?&](?:[\\w.-]*(?:password|pass|passwd|pwd|token|secret|key|sig|signature|auth)|code|dsn|\\w*%[\\w%]*)=)(?!"
              + VARIABLE
              + "(?:&|$))[^&]+(?:&[^&=]++(?!=))*+");
  // A pair of libpq's keyword=value syntax, and the words after it that lack their quotes.
  private static final Pattern KEYWORD =
      Pattern.compile(
          "(?is)((?:^|[\\s'=;]|:-)\\w*(?:password|secret|_key)\\s*=\\s*+)(?!'?"
              + VARIABLE
              + "'?(?:\\s|$))(?:'(?:[^'\\\\]++|\\\\.)*+'|(?:[^\\s\\\\]++|\\\\.?)++)(?:\\s*+[^\\s=]++(?!\\s*=))*+");

  /** Gives what takes the place of the plain value at a path. */
  private interface Leaf {
    Object apply(List<String> path, Object value);
  }

  private SecretKeys() {}

  public static Map<String, Object> hide(Map<String, Object> keys) {
    return map(keys, List.of(), masking(keys));
  }

  /** Replaces each value that holds a secret with the substitute for its path. */
  public static Map<String, Object> replace(
      Map<String, Object> keys, Function<List<String>, String> substitute) {
    var mask = masking(keys);
    Leaf replaced =
        (path, value) ->
            mask.apply(path, value).toString().contains(HIDDEN) ? substitute.apply(path) : value;
    return map(keys, List.of(), replaced);
  }

  /**
   * Puts back the secrets that an edit has left as they were shown.
   *
   * @param old the keys before the edit; empty for a new definition
   * @throws Fault if a secret would then be sent elsewhere than before
   */
  public static Definition keep(Definition edited, Map<String, Object> old) {
    var mask = masking(edited.keys());
    var oldMask = masking(old);
    Map<List<String>, Object> secrets = new HashMap<>();
    map(old, List.of(), (path, value) -> requireNonNullElse(secrets.put(path, value), value));
    Leaf restored =
        (path, value) -> {
          if (!value.toString().contains(HIDDEN) || !mask.apply(path, value).equals(value)) {
            return value;
          }
          Object secret = secrets.get(path);
          if (secret == null || !oldMask.apply(path, secret).equals(value)) {
            throw refusal(edited, String.join(".", path) + " has a hidden part.");
          }
          return secret;
        };
    Map<String, Object> whole = map(edited.keys(), List.of(), restored);
    for (String key : whole.equals(edited.keys()) ? List.<String>of() : destinationKeys(edited)) {
      if (!String.valueOf(whole.get(key)).equals(String.valueOf(old.get(key)))) {
        throw refusal(edited, key + " has changed, so its secrets are not kept.");
      }
    }
    return edited.with(whole);
  }

  private static List<String> destinationKeys(Definition edited) {
    KnownKind connection = new KnownKind("", ConnectionSettings.class, null);
    List<String> own = edited.kind().orElse(connection).destinationKeys();
    return Stream.concat(Stream.of("kind", "connection"), own.stream()).toList();
  }

  /** Returns a function that masks the secrets in each value of these keys. */
  private static Leaf masking(Map<String, Object> keys) {
    // In the file, a variable may stand for any kind.
    String name = String.valueOf(keys.get("kind"));
    List<KnownKind> kinds =
        Stream.concat(Kinds.sources().values().stream(), Kinds.reactions().values().stream())
            .filter(kind -> kind.name().equals(name) || name.contains("$"))
            .toList();
    return (path, value) -> shown(path, value, kinds);
  }

  private static Fault refusal(Definition definition, String problem) {
    return Fault.config(
        definition + ": " + problem, "Give each secret in full, in place of " + HIDDEN + ".");
  }

  private static Object shown(List<String> path, Object value, List<KnownKind> kinds) {
    String key = path.get(path.size() - 1);
    String parent = path.size() > 1 ? path.get(path.size() - 2) : "";
    String text = value.toString();
    if (text.isEmpty() || ONLY_A_REFERENCE.matcher(text).matches()) {
      return value;
    }
    if (kinds.stream().anyMatch(kind -> SettingsKey.isSecret(kind.settings(), path))
        || SECRET_KEY.matcher(key).matches()
        || parent.equals("env")
        || (parent.equals("headers") && !PLAIN_HEADER.matcher(key).matches())
        || (parent.equals("setHeader") && key.equals("value"))) {
      return HIDDEN;
    }
    if (key.equals("body") && value instanceof String) {
      return UrlSecrets.hideInBody(text);
    }
    // The url of a route is relative, and that of Valkey has a scheme of its own.
    if (key.equals("baseUrl")
        || parent.equals("allowedUrls")
        || UrlSecrets.isWebUrl(text)
        || (key.equals("url") && !text.matches("(?s)[^?]*://.*"))) {
      return UrlSecrets.hideInUrl(text);
    }
    boolean isAddress = ADDRESS_KEYS.contains(key) || ADDRESS_KEYS.contains(parent);
    return isAddress && value instanceof String ? hideInAddress(text) : value;
  }

  /** Every pattern sees the whole text, since an @ or a ? in a password can mislead each. */
  private static String hideInAddress(String text) {
    BitSet secret = new BitSet();
    for (Pattern pattern : List.of(USER_INFO, PARAMETER, KEYWORD)) {
      Matcher found = pattern.matcher(text);
      for (int from = 0; found.find(from); from = found.end(1)) {
        secret.set(found.end(1), found.end());
      }
    }
    StringBuilder shown = new StringBuilder();
    for (int i = 0; i < text.length(); i = secret.get(i) ? secret.nextClearBit(i) : i + 1) {
      shown.append(secret.get(i) ? HIDDEN : text.substring(i, i + 1));
    }
    return shown.toString();
  }

  /** A copy with each plain value replaced, and without the keys that are null. */
  private static Map<String, Object> map(Map<?, ?> keys, List<String> path, Leaf leaf) {
    Map<String, Object> copy = new LinkedHashMap<>();
    keys.forEach((key, value) -> copy.put(key.toString(), below(value, path, key, leaf)));
    return copy;
  }

  private static @Nullable Object below(
      @Nullable Object value, List<String> above, Object step, Leaf leaf) {
    List<String> path = Stream.concat(above.stream(), Stream.of(step.toString())).toList();
    if (value instanceof Map<?, ?> keys) {
      return map(keys, path, leaf);
    }
    if (value instanceof List<?> list) {
      return IntStream.range(0, list.size())
          .mapToObj(i -> below(list.get(i), path, i, leaf))
          .toList();
    }
    return value == null ? null : leaf.apply(path, value);
  }
}
