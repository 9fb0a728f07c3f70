package io.pgreflex.pipeline;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The name after {@code kind} in a config, for this settings record. See {@link KindProvider}. */
@Retention(RetentionPolicy.RUNTIME)
public @interface KindName {
  String value();
}
