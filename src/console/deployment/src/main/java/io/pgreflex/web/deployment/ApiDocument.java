package io.pgreflex.web.deployment;

import io.pgreflex.web.MountedAt;
import io.pgreflex.web.api.OpenApiResource;
import io.quarkus.deployment.index.IndexWrapper;
import io.quarkus.deployment.index.PersistentClassIndex;
import io.quarkus.deployment.util.IoUtil;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.openapi.api.SmallRyeOASConfig;
import io.smallrye.openapi.api.SmallRyeOpenAPI;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.security.SecurityScheme;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.Indexer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/** Writes the API's OpenAPI document, from our classes alone and with no application's settings. */
final class ApiDocument {
  private static final String SCHEME = "adminToken";

  private ApiDocument() {}

  /** Returns the text for each of the formats json and yaml. */
  static Map<String, String> of(List<ClassInfo> resources) throws IOException {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    SmallRyeOpenAPI document =
        SmallRyeOpenAPI.builder()
            .withConfig(settings())
            .withInitialModel(heading())
            .withIndex(index(resources, loader))
            .withApplicationClassLoader(loader)
            .withScannerClassLoader(loader)
            .enableStandardStaticFiles(false)
            .build();
    return Map.of("json", document.toJSON(), "yaml", document.toYAML());
  }

  static boolean isOfApi(ClassInfo type) {
    return OpenApiResource.class.getPackageName().equals(type.name().packagePrefix());
  }

  private static Config settings() {
    return new SmallRyeConfigBuilder()
        .withDefaultValue(SmallRyeOASConfig.DEFAULT_PRODUCES, MediaType.APPLICATION_JSON)
        .withDefaultValue(SmallRyeOASConfig.DEFAULT_CONSUMES, MediaType.APPLICATION_JSON)
        .withDefaultValue(SmallRyeOASConfig.DEFAULT_CONSUMES_PRIMITIVES, MediaType.APPLICATION_JSON)
        .build();
  }

  private static OpenAPI heading() {
    SecurityScheme bearer =
        OASFactory.createSecurityScheme()
            .type(SecurityScheme.Type.HTTP)
            .scheme("bearer")
            .bearerFormat("opaque")
            .description("The admin token");
    return OASFactory.createOpenAPI()
        .info(OASFactory.createInfo().title("pgreflex").version("1"))
        // Relative to the document, so it holds under any path and behind any proxy.
        .addServer(OASFactory.createServer().url("../.."))
        .components(OASFactory.createComponents().addSecurityScheme(SCHEME, bearer))
        .addSecurityRequirement(OASFactory.createSecurityRequirement().addScheme(SCHEME));
  }

  /** The scanner finds a resource by its {@code @Path}, so {@link MountedAt} is indexed as that. */
  private static IndexView index(List<ClassInfo> resources, ClassLoader loader) throws IOException {
    var asPath =
        new SimpleRemapper(
            Opcodes.ASM9, Type.getInternalName(MountedAt.class), Type.getInternalName(Path.class));
    Indexer indexer = new Indexer();
    for (ClassInfo resource : resources) {
      if (isOfApi(resource)) {
        ClassWriter copy = new ClassWriter(0);
        new ClassReader(IoUtil.readClassAsBytes(loader, resource.name().toString()))
            .accept(new ClassRemapper(copy, asPath), 0);
        indexer.index(new ByteArrayInputStream(copy.toByteArray()));
      }
    }
    // This adds each class that the resources refer to, when the scanner asks for it.
    return new IndexWrapper(indexer.complete(), loader, new PersistentClassIndex());
  }
}
