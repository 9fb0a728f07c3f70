package io.pgreflex.kafka;

import io.pgreflex.fault.BadSetting;
import java.util.Map;
import java.util.regex.Pattern;

/** The Kafka properties that the API may set. Some of the others name files and classes. */
public final class ApiProperties {
  private static final Pattern ALLOWED =
      Pattern.compile(
          """
          security\\.protocol | sasl\\.mechanism | sasl\\.jaas\\.config | client\\.id | client\\.rack
          | compression\\.type | auto\\.offset\\.reset | [a-z.]+\\.(ms|bytes|size|records)
          | ssl\\.truststore\\.(type|certificates) | ssl\\.keystore\\.(type|key|certificate\\.chain)
          """,
          Pattern.COMMENTS);
  private static final Pattern LOGIN =
      Pattern.compile(
          "\\$\\{\\w+}|org\\.apache\\.kafka\\.common\\.security\\.(plain\\.Plain|scram\\.Scram)LoginModule"
              + " required username=\"([^\"\\\\$]|\\$\\{\\w+})*+\" password=\"([^\"\\\\$]|\\$\\{\\w+})*+\";");

  private ApiProperties() {}

  /** Checks the keys of a source or reaction, before their variables are filled in. */
  public static void check(Map<String, Object> written) {
    if (written.get("properties") instanceof Map<?, ?> properties) {
      properties.forEach((name, value) -> checkProperty(name.toString(), String.valueOf(value)));
    }
  }

  private static void checkProperty(String name, String value) {
    if (!ALLOWED.matcher(name).matches()) {
      throw new BadSetting("The property " + name + " cannot be set through the API.");
    }
    if (name.equals("sasl.jaas.config") && !LOGIN.matcher(value).matches()) {
      throw new BadSetting(
          "Through the API, sasl.jaas.config takes only Kafka's PlainLoginModule or ScramLoginModule, with a username and a password.");
    }
  }
}
