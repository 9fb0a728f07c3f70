package io.pgreflex.query;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;

/** A source that a query reads. */
@JsonIgnoreProperties({"nodes", "relations", "pipeline"})
public record SourceRef(String sourceId) {
  public static SourceRef of(String sourceId) {
    return new SourceRef(sourceId);
  }
}
