package io.pgreflex.web;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Takes the place of {@code @Path} on a resource class, whose path cannot follow a setting. The
 * build puts the resource below {@link ConsoleBuildConfig#path}. It also binds the interceptor that
 * reports the resource's failures.
 */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface MountedAt {
  @Nonbinding
  String value();
}
