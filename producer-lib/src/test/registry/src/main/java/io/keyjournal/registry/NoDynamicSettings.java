package io.keyjournal.registry;

import io.apicurio.common.apps.config.DynamicConfigPropertyList;
import java.util.List;
import javax.enterprise.context.ApplicationScoped;
import javax.enterprise.inject.Produces;

/** Stands in for the bean of a Quarkus extension that Maven Central lacks. */
@ApplicationScoped
public class NoDynamicSettings {
  @Produces
  DynamicConfigPropertyList none() {
    return new DynamicConfigPropertyList(List.of());
  }
}
