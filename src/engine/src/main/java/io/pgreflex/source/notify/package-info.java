/** The source {@code postgres-notify}, which listens to channels. */
@NullMarked
package io.pgreflex.source.notify;

import org.jspecify.annotations.NullMarked;
