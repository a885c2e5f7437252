#!/usr/bin/env bash
# Puts Wine 10 and the Windows build of Deno into .tools/wine, on Debian x64. Installs nothing elsewhere.
#
# Debian 12's own Wine is too old for Deno, so this unpacks Debian 13's, with the C library that it was built against.
set -euo pipefail
cd "$(dirname "$0")/../.."
wine=$PWD/.tools/wine
[[ -e $wine/ready ]] && exit
rm -rf "$wine"
mkdir -p "$wine"/{lists/partial,debs,root}
cd "$wine"

npm pack --silent "@deno/win32-x64@$(deno eval 'console.log(Deno.version.deno)')" | xargs tar xzf &
deno_download=$!

# A sources list of its own, on the mirror that this machine already uses.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p)
echo "deb [arch=amd64 target=Packages signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$wine/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$wine/lists"
  -o Dir::State::Status=/dev/null -o "Dir::Cache=$wine/lists" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
(cd debs && "${apt[@]}" download wine wine64 libwine libc6 libgcc-s1 libunwind8 liblzma5 libz-mingw-w64 patchelf)
for deb in debs/*.deb; do dpkg-deb -x "$deb" root; done
wait "$deno_download"

# Debian's wrapper and paths assume /usr.
mv root/usr/lib/wine/{wineserver64,wineserver}
ln -s . root/usr/share/wine/wine
libraries=$wine/root/usr/lib/x86_64-linux-gnu
for program in root/usr/lib/wine/{wine64,wineserver}; do
  "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" root/usr/bin/patchelf \
    --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" "$program"
done
rm -r debs lists ./*.tgz
touch ready
