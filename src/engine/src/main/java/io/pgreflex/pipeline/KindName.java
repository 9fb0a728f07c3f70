package io.pgreflex.pipeline;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * The name that a config writes after {@code kind} for this settings record. See {@link
 * KindProvider}.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface KindName {
  String value();
}
