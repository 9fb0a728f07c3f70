package io.pgreflex.host.config;

import io.pgreflex.api.Description;
import io.pgreflex.api.FileOnly;
import io.pgreflex.api.Secret;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.FormChoice.Widget;
import io.pgreflex.yaml.SettingsKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A kind of reaction that the new-trigger form offers, as its settings record describes it.
 *
 * @param connects whether it needs a target database
 */
public record ReactionChoice(
    String name, String title, String summary, boolean connects, List<Control> fields) {
  private static final Set<Class<?>> TYPED =
      Set.of(String.class, Integer.class, int.class, Long.class, long.class);

  /**
   * @param widget the name of a {@link Widget}
   * @param options the values to choose from, if the key's type has few
   */
  public record Control(
      String key,
      String label,
      String placeholder,
      String note,
      String widget,
      boolean secret,
      List<String> options) {}

  /** The built-in kinds in their order, and then the user's. */
  public static List<ReactionChoice> all() {
    Map<Integer, ReactionChoice> builtIn = new TreeMap<>();
    List<ReactionChoice> custom = new ArrayList<>();
    for (KnownKind kind : Kinds.reactions().values()) {
      FormChoice form = kind.settings().getAnnotation(FormChoice.class);
      List<SettingsKey> keys = kind.keys();
      if (form != null) {
        var fields =
            keys.stream().filter(key -> key.has(Input.class)).map(ReactionChoice::marked).toList();
        var choice =
            new ReactionChoice(
                kind.name(), form.title(), form.summary(), kind.takesConnection(), fields);
        builtIn.put(form.order(), choice);
      } else if (kind.custom() != null
          && keys.stream().allMatch(key -> fits(key) || !key.isRequired())) {
        var fields =
            keys.stream().filter(ReactionChoice::fits).map(ReactionChoice::derived).toList();
        custom.add(new ReactionChoice(kind.name(), kind.name(), "Your own kind", false, fields));
      }
    }
    return Stream.concat(builtIn.values().stream(), custom.stream()).toList();
  }

  private static Control marked(SettingsKey key) {
    Input input = key.annotation(Input.class).orElseThrow();
    String widget = input.widget().name();
    boolean secret = key.has(Secret.class);
    return new Control(
        key.name(), input.label(), input.placeholder(), input.note(), widget, secret, List.of());
  }

  private static Control derived(SettingsKey key) {
    String note = key.annotation(Description.class).map(Description::value).orElse("");
    String placeholder = key.isRequired() ? "" : "Optional";
    boolean secret = key.has(Secret.class);
    return new Control(
        key.name(), key.name(), placeholder, note, Widget.PLAIN.name(), secret, options(key));
  }

  /** Whether the API may set the key, and one field can hold its value. */
  private static boolean fits(SettingsKey key) {
    return !key.has(FileOnly.class)
        && (TYPED.contains(key.field().getType()) || !options(key).isEmpty());
  }

  private static List<String> options(SettingsKey key) {
    Class<?> type = key.field().getType();
    if (type == Boolean.class || type == boolean.class) {
      return List.of("true", "false");
    }
    return type.isEnum() ? SettingsKey.choices(type) : List.of();
  }
}
