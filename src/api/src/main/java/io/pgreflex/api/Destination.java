package io.pgreflex.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a key that says where a kind sends its {@linkplain Secret secrets}, or how safely. An edit
 * that changes the key must give the secrets again, so that it cannot redirect them. In a {@link
 * ReactionKind} that marks none, every key counts.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Destination {}
