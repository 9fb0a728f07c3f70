package io.pgreflex.reaction.workflow;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A path into a message, such as {@code body.lines.0.sku} or {@code headers.postgres.channel}. */
record MessagePath(String path) {
  private static final Object MISSING = new Object();

  /** Throws {@link UnfitMessage} if the message has no value at this path. */
  @Nullable Object require(WorkflowMessage message) {
    Object value = find(message);
    if (value == MISSING) {
      throw new UnfitMessage("The message has no ${" + path + "}.");
    }
    return value;
  }

  @Nullable Object orNull(WorkflowMessage message) {
    Object value = find(message);
    return value == MISSING ? null : value;
  }

  private @Nullable Object find(WorkflowMessage message) {
    Object root = path.startsWith("body") ? message.body() : message.headers().get();
    int dot = path.indexOf('.');
    return dot < 0 ? root : descend(root, path.substring(dot + 1));
  }

  private static @Nullable Object descend(@Nullable Object from, String rest) {
    Object parent = BodyValues.parsed(from);
    // The longest name comes first, since the names of headers have dots of their own.
    for (int end = rest.length(); end > 0; end = rest.lastIndexOf('.', end - 1)) {
      Object member = member(parent, rest.substring(0, end));
      if (member != MISSING) {
        return end == rest.length() ? member : descend(member, rest.substring(end + 1));
      }
    }
    return MISSING;
  }

  private static @Nullable Object member(@Nullable Object parent, String name) {
    if (parent instanceof Map<?, ?> members && members.containsKey(name)) {
      return members.get(name);
    }
    if (parent instanceof List<?> items && name.matches("\\d{1,9}")) {
      int index = Integer.parseInt(name);
      return index < items.size() ? items.get(index) : MISSING;
    }
    return MISSING;
  }
}
