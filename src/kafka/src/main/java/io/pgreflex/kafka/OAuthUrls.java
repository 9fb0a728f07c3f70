package io.pgreflex.kafka;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.SaslConfigs;

/**
 * The Kafka client fetches a token only from a URL that a system property lists, because the
 * settings of a Kafka Connect worker may come from strangers. Ours come from the operator's config
 * file, since the API cannot set these properties. A list that the operator gives Java stands.
 */
final class OAuthUrls {
  private static final String ALLOWED = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
  private static final Set<String> URLS = new LinkedHashSet<>();

  private OAuthUrls() {}

  static synchronized void allow(Map<String, String> properties) {
    String url = properties.get(SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
    boolean operatorHasList = URLS.isEmpty() && System.getProperty(ALLOWED) != null;
    if (url != null && !operatorHasList && URLS.add(url.strip())) {
      System.setProperty(ALLOWED, String.join(",", URLS));
    }
  }
}
