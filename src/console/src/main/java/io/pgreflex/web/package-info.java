/** Where the API and the console are, and who may use them. */
@NullMarked
package io.pgreflex.web;

import org.jspecify.annotations.NullMarked;
