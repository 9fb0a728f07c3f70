/** What GraalVM must be told. It runs while a native executable is built, and is no part of it. */
@NullMarked
package io.pgreflex.nativeimage;

import org.jspecify.annotations.NullMarked;
