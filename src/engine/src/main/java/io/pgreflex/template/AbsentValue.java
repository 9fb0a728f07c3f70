package io.pgreflex.template;

import io.pgreflex.fault.SharedAdvice;
import com.fasterxml.jackson.core.JsonGenerator;
import java.util.Map;

/** No value at all, which is never taken for NULL. It can be tested for, but not written. */
enum AbsentValue implements TemplateValue {
  MISSING,
  NOT_SENT;

  TemplateException refusal(String path) {
    return new TemplateException(
        this == MISSING
            ? path + " does not exist in this event."
            : ("PostgreSQL did not send %s: it is a large value that did not change, or an old value"
                    + " outside the replica identity. Test {{#if (sent %s)}}, or %s")
                .formatted(path, path, SharedAdvice.SET_FULL));
  }

  @Override
  public Map<String, TemplateValue> members() {
    return Map.of();
  }

  @Override
  public TemplateValue get(String name) {
    return this;
  }

  @Override
  public void writeJson(JsonGenerator out) {
    throw refusal("A value");
  }
}
