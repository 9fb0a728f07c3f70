package io.pgreflex.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

/** Reads what a reaction has sent. */
public final class SentBodies {
  private static final ObjectMapper JSON = new ObjectMapper();

  private SentBodies() {}

  public static JsonNode json(String body) {
    return Unchecked.get(() -> JSON.readTree(body));
  }

  /** The id of the new row in an envelope. */
  public static int id(String body) {
    return json(body).at("/after/id").asInt();
  }
}
