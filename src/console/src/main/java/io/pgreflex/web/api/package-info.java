/** The admin API. It only translates between HTTP and {@code Admin}. */
@NullMarked
package io.pgreflex.web.api;

import org.jspecify.annotations.NullMarked;
