#!/bin/bash
# A compiler launcher for the checkout $BORROWER. Where the build folder $LENDER has the object of a
# file in src/, it copies that. CMake ends a compiler's arguments with -o OBJECT -c SOURCE.
set -eu

object=${*: -3:1} source=${*: -1}
lent=$LENDER${PWD#"$BORROWER/build"}/$object
if [[ $source == "$BORROWER"/src/* && -f $lent ]]; then
    exec cp "$lent" "$object"
fi
exec "$@"
