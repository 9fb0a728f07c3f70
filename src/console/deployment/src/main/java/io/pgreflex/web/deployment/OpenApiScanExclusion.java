package io.pgreflex.web.deployment;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import org.eclipse.microprofile.openapi.OASConfig;
import org.jspecify.annotations.Nullable;

/**
 * Keeps our schemas out of the application's OpenAPI document, which lists every class that has
 * {@code @Schema}. It adds to the application's exclusions, which would replace a mere default.
 */
public final class OpenApiScanExclusion implements ConfigSourceInterceptor {
  private static final long serialVersionUID = 1;
  private static final String OURS = "io.pgreflex.web,io.pgreflex.host,io.pgreflex.fault";

  @Override
  public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
    ConfigValue theirs = context.proceed(name);
    if (!name.equals(OASConfig.SCAN_EXCLUDE_PACKAGES)) {
      return theirs;
    }
    return theirs == null || theirs.getValue() == null
        ? ConfigValue.builder().withName(name).withValue(OURS).build()
        : theirs.withValue(theirs.getValue() + "," + OURS);
  }
}
