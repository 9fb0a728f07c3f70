package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.fault.CommonRemedies;
import java.util.Map;

/** A value that is missing or was not sent. Unlike NULL, it can be tested for but not written. */
enum AbsentValue implements TemplateValue {
  MISSING,
  NOT_SENT;

  TemplateException error(String path) {
    return new TemplateException(
        this == MISSING
            ? path + " does not exist in this event."
            : ("PostgreSQL did not send %s: it is a large value that did not change, or an old value"
                    + " outside the replica identity. Test {{#if (sent %s)}}, or %s")
                .formatted(path, path, CommonRemedies.SET_FULL));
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
    throw error("A value");
  }
}
