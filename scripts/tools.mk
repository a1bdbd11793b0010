# Recipes that install Python, npm and Maven packages under $(TOOLS). The target is FOLDER/.complete,
# and the first prerequisite is the list of packages. FOLDER keeps a copy of the list, so that a fresh
# checkout with the same list fetches nothing.

# From a requirements.txt.
define install_python_packages
cmp -s $< $@ || { rm -rf $(@D) && python3 -m venv $(@D) && $(@D)/bin/pip install -q -r $<; }
cp $< $@
endef

# From a package-lock.json, with its package.json beside it.
define install_node_packages
cmp -s $< $@ || { rm -rf $(@D) && mkdir -p $(@D) && cp $< $(<D)/package.json $(@D) && \
    npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund --loglevel=error; }
cp $< $@
endef

# From a Maven project file.
define install_jars
cmp -s $< $@ || { rm -rf $(@D) && mvn --batch-mode --quiet --file $< \
    dependency:copy-dependencies -DoutputDirectory=$(abspath $(@D)); }
cp $< $@
endef
