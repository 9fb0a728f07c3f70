package io.pgreflex.pipeline;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Offers a kind of reaction in the console's form, with the keys that are marked {@link Input}. */
@Retention(RetentionPolicy.RUNTIME)
public @interface FormChoice {
  /** The kind's place among the choices. */
  int order();

  String title();

  String summary();

  /** How the form asks for a value. */
  enum Widget {
    /** Whatever suits the key's type, and a password field for a secret. */
    PLAIN,
    URL,
    /** A choice among the scripts that the API may name. */
    SCRIPT,
    /** A choice among the application's handlers. */
    HANDLER,
    /** A SQL template for each operation. */
    STATEMENTS
  }

  /** A field of the form. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Input {
    String label();

    String placeholder() default "";

    String note() default "";

    Widget widget() default Widget.PLAIN;
  }
}
